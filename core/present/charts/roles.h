/* What a block's keys do, as far as its rows tell. No parameter is known by its name. */
#ifndef KS_CHARTS_ROLES_H
#define KS_CHARTS_ROLES_H

#include "core/present/charts/arrangement.h"

struct ks_roles {
    /* Data that differ only in these are candidates, and the question is which is the fastest. */
    ks_dimensions ranked;

    /* The ranked keys that apply only under some values of another key, as a tile does under a
     * policy. */
    ks_dimensions nested;

    /* Words that change both the launches and the traffic of a task, and the keys that come with them. */
    ks_dimensions schedules;

    ks_dimensions threads; /* the backends' options of that name */
};

/* `data` are some of the block's, and all ok. Only keys that vary get a role. */
struct ks_roles ks_find_roles(const struct ks_block *block, struct ks_data data);

#endif
