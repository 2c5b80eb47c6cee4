/* The part of the input that one group needs, for convolution.cl and convolution.cu. */
#ifndef CONVOLUTION_TILE_H
#define CONVOLUTION_TILE_H

#define HALO        (TAPS - 1)
#define TILE_WIDTH  (BX + HALO)
#define TILE_HEIGHT (BY * STRIP + HALO)

#endif
