/* scan_group for counts. */
typedef i64 partial;

DEVICE partial partial_none(void)
{
    return 0;
}

DEVICE partial partial_join(partial earlier, partial later)
{
    return earlier + later;
}

#include "primitives/group_scan.cl"
