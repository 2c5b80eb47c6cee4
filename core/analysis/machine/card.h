/* What one device can do, on part of a screen. */
#ifndef KS_MACHINE_CARD_H
#define KS_MACHINE_CARD_H

#include "core/analysis/machine/survey.h"

void ks_card_print(struct ks_arena *arena, const struct ks_survey *survey, FILE *stream);

#endif
