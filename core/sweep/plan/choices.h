/* The values of one key that are in force for one workload or backend.
 *
 * A key may be given in three layers: `--set`, the section and [defaults]. The first layer that has
 * a valid value wins, and its invalid values are passed over. Each value records what became of it,
 * so that ks_refuse_unused_values can refuse a value that had no effect anywhere. */
#ifndef KS_PLAN_CHOICES_H
#define KS_PLAN_CHOICES_H

#include "core/input/experiment/ini.h"
#include "core/measure/supervisor/supervisor.h"
#include "core/util/text.h"

enum { KS_LAYER_OVERRIDES, KS_LAYER_SECTION, KS_LAYER_DEFAULTS, KS_LAYER_COUNT };

/* What one section is planned with. */
struct ks_scope {
    struct ks_arena *arena;
    struct ks_ini *ini;
    const struct ks_section *layers[KS_LAYER_COUNT]; /* NULL where one is left out */
    bool has_all_sections;                           /* `--section` leaves none out */
    struct ks_supervisor *supervisor;
    double timeout;
    struct ks_targets *all; /* what `backend = all` stands for; empty until that is needed */
    FILE *notes;            /* may be NULL */
    struct ks_message *error;
};

struct ks_choice {
    const char *text;       /* in its canonical spelling */
    struct ks_value *value; /* the value that it came from */
    int64_t number;         /* as in struct ks_given */
};

struct ks_choices {
    const struct ks_entry *entry;
    struct ks_choice *items; /* each once */
    size_t count;
};

struct ks_rule;

/* Returns the canonical spelling of a value (several, with spaces between, for `all`). For a value
 * that is not valid here, it returns NULL and sets its objection. */
typedef const char *ks_accept(const struct ks_rule *rule, struct ks_value *value);

struct ks_rule {
    ks_accept *accept;
    const struct ks_scope *scope;
    const struct ks_study *study;
    const struct ks_parameter_info *parameter;
    const char *owner; /* the parameter's workload or backend */
    const char *key;   /* set by ks_choose */
};

/* What a scope has for one key. */
struct ks_layered {
    struct ks_entry *in[KS_LAYER_COUNT]; /* NULL where the layer lacks the key */
    struct ks_entry *strongest;          /* NULL if they all do; ks_choose does not read it */
};

struct ks_layered ks_scope_find(const struct ks_scope *scope, const char *key);

/* Tries every value of `entries`. If none is valid, `otherwise` is the only choice; if its value
 * is NULL, there is no choice. */
struct ks_choices ks_choose(struct ks_rule rule, struct ks_layered entries,
                            struct ks_setting otherwise);

/* The same for the entries that the rule's scope has for `key`. */
struct ks_choices ks_choose_key(struct ks_rule rule, const char *key, const char *otherwise);

/* Marks as valid the values of an entry that cannot be checked here. `entry` may be NULL. */
void ks_entry_mark_valid(struct ks_entry *entry);

/* Refuses the first value that is valid nowhere, or that is in force and gave no case. */
enum ks_status ks_refuse_unused_values(struct ks_ini *ini, struct ks_message *error);

/* Refuses this value with its objection. */
enum ks_status ks_refuse_value(const struct ks_entry *entry, const struct ks_value *value,
                               struct ks_message *error);

#endif
