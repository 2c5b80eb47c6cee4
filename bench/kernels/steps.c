void advance(float *restrict to, const float *restrict from, int step, int n)
{
    for (int index = 0; index < n; index++) {
        to[index] = from[index] + (float)(step & 1);
    }
}

/* `steps` is even. */
void advance_all(float *a, float *b, int steps, int n)
{
    for (int step = 0; step < steps; step++) {
        float *newer = b;

        advance(b, a, step, n);
        b = a;
        a = newer;
    }
}
