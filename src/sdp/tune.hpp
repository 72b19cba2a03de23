#pragma once
#include <cstdlib>
#include <cstdio>
#define TUNE(name, value) ([] { static const double v = getenv(#name) ? atof(getenv(#name)) : (value); return v; }())
#define TRACE(...) if (TUNE(TRACE, 0) > 0) fprintf(stderr, __VA_ARGS__)
