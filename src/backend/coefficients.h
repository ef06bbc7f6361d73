// The constants of the elementary functions, for each lu_precision. Written by
// tools/coefficients.py.
#ifndef LU_BACKEND_COEFFICIENTS_H
#define LU_BACKEND_COEFFICIENTS_H

typedef struct lu_terms {
  int count;
  double term[12];
} lu_terms;

// clang-format off

// sin r = r + r^3 P(r^2), with relative errors of 2^-27.8 and 2^-57.8.
static const lu_terms sine_series[] = {
    {3, {
        -0x1.555544p-3, 0x1.1106d6p-7, -0x1.992462p-13,
    }},
    {6, {
        -0x1.5555555555547p-3, 0x1.111111110f5c9p-7, -0x1.a01a019bbe97cp-13,
        0x1.71de353164643p-19, -0x1.ae5e30013acfep-26, 0x1.5d83719d1cbd4p-33,
    }},
};

// cos r = 1 + r^2 P(r^2), with relative errors of 2^-32.9 and 2^-63.6.
static const lu_terms cosine_series[] = {
    {4, {
        -0x1p-1, 0x1.55554ap-5, -0x1.6c0c1ep-10,
        0x1.99e334p-16,
    }},
    {7, {
        -0x1p-1, 0x1.5555555555549p-5, -0x1.6c16c16c14c2fp-10,
        0x1.a01a019c34c9ap-16, -0x1.27e4f7b3d63c2p-22, 0x1.1ee9b39891e03p-29,
        -0x1.8f925fd1c8647p-37,
    }},
};

// atan t = t + t^3 P(t^2), with relative errors of 2^-27.3 and 2^-57.6.
static const lu_terms arctangent_series[] = {
    {5, {
        -0x1.55550ep-2, 0x1.997a02p-3, -0x1.223ef2p-3,
        0x1.9f9fa6p-4, -0x1.a2c702p-5,
    }},
    {12, {
        -0x1.5555555555511p-2, 0x1.9999999990934p-3, -0x1.249249213821ep-3,
        0x1.c71c70859f5dcp-4, -0x1.745cf3ccf2c75p-4, 0x1.3b112f911adafp-4,
        -0x1.10f2999696f6dp-4, 0x1.dfe2e9a30978cp-5, -0x1.a37d29c620e8bp-5,
        0x1.56adf5bc83a91p-5, -0x1.c0a61dfd8a72ep-6, 0x1.4a632653adb79p-7,
    }},
};

// exp r = 1 + r + r^2 P(r), with relative errors of 2^-26.0 and 2^-61.5.
static const lu_terms exponential_series[] = {
    {5, {
        0x1.fffffep-2, 0x1.5554a8p-3, 0x1.55571ep-5,
        0x1.122de2p-7, 0x1.6b7092p-10,
    }},
    {11, {
        0x1p-1, 0x1.5555555555559p-3, 0x1.555555555554ap-5,
        0x1.111111110f5b8p-7, 0x1.6c16c16c1c1d6p-10, 0x1.a01a01b06f767p-13,
        0x1.a01a0186e1ef6p-16, 0x1.71ddf6a2b31dbp-19, 0x1.27e521d3990e2p-22,
        0x1.af623043421f3p-26, 0x1.1f05851c4875ep-29,
    }},
};

// 2 atanh s = 2 s + s^3 P(s^2), with relative errors of 2^-30.2 and 2^-59.4.
static const lu_terms logarithm_series[] = {
    {3, {
        0x1.55557ap-1, 0x1.995ed6p-2, 0x1.31e096p-2,
    }},
    {7, {
        0x1.5555555555594p-1, 0x1.999999997f704p-2, 0x1.2492494240384p-2,
        0x1.c71c51d110e79p-3, 0x1.7466495bb3f12p-3, 0x1.39a0c13b0a576p-3,
        0x1.2f0e9f9a4661ep-3,
    }},
};

// 2 atanh s = 2 s + 2/3 s^3 + s^5 P(s^2), with relative errors of 2^-36.7 and 2^-66.2.
static const lu_terms long_logarithm_series[] = {
    {3, {
        0x1.999a02p-2, 0x1.2451d4p-2, 0x1.dfbd18p-3,
    }},
    {7, {
        0x1.9999999999b46p-2, 0x1.2492492455a66p-2, 0x1.c71c723013e35p-3,
        0x1.745ce910ca9cbp-3, 0x1.3b1f0ea55ec38p-3, 0x1.0f7d00c562fb4p-3,
        0x1.0e5bdf22d7e8p-3,
    }},
};

// In parts.
static const lu_terms half_pi[] = {
    {3, {
        0x1.921fb6p+0, -0x1.777a5cp-25, -0x1.ee59dap-50,
    }},
    {3, {
        0x1.921fb54442d18p+0, 0x1.1a62633145c07p-54, -0x1.f1976b7ed8fbcp-110,
    }},
};

// In parts.
static const lu_terms two_thirds[] = {
    {2, {
        0x1.555556p-1, -0x1.555556p-26,
    }},
    {2, {
        0x1.5555555555555p-1, 0x1.5555555555555p-55,
    }},
};

// The first part is short, so that its product with any exponent is exact.
static const lu_terms log_two[] = {
    {2, {
        0x1.62e4p-1, 0x1.7f7d1cp-20,
    }},
    {2, {
        0x1.62e42fefa38p-1, 0x1.ef35793c7673p-45,
    }},
};

// The binary digits of 2/pi from 2^63 down, as text.
#define LU_TWO_OVER_PI \
  "      0x00000000, 0x00000000, 0xa2f9836e, 0x4e441529, 0xfc2757d1, 0xf534ddc0, 0xdb629599,\n" \
  "      0x3c439041, 0xfe5163ab, 0xdebbc561, 0xb7246e3a, 0x424dd2e0, 0x06492eea, 0x09d1921c,\n" \
  "      0xfe1deb1c, 0xb129a73e, 0xe88235f5, 0x2ebb4484, 0xe99c7026, 0xb45f7e41, 0x3991d639,\n" \
  "      0x835339f4, 0x9c845f8b, 0xbdf9283b, 0x1ff897ff, 0xde05980f, 0xef2f118b, 0x5a0a6d1f,\n" \
  "      0x6d367ecf, 0x27cb09b7, 0x4f463f66, 0x9e5fea2d, 0x7527bac7, 0xebe5f17b, 0x3d0739f7,\n" \
  "      0x8a5292ea, 0x6bfb5fb1, 0x1f8d5d08, 0x56033046, 0xfc7b6bab,\n"

// clang-format on

#endif
