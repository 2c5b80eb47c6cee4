/* The same in all three languages. `rate` is diffusivity * dt / dx^2, and at most 0.25. */
struct plate {
    KS_T rate;
    int rows;
    int columns;
};

#define DIFFUSED(u, at, plate)                                                                     \
    ((u)[at] + (plate).rate * ((u)[(at)-1] + (u)[(at) + 1] + (u)[(at) - (plate).columns] +         \
                               (u)[(at) + (plate).columns] - 4 * (u)[at]))
