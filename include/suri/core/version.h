/* This is Suri's version, for C and C++. CMake reads it from here. */
#ifndef SURI_CORE_VERSION_H
#define SURI_CORE_VERSION_H

#define SURI_VERSION_MAJOR 0
#define SURI_VERSION_MINOR 1
#define SURI_VERSION_PATCH 0

/* This number grows with each release: 1.2.3 is 10203. */
#define SURI_VERSION (SURI_VERSION_MAJOR * 10000 + SURI_VERSION_MINOR * 100 + SURI_VERSION_PATCH)

/* This is the version as a string literal, such as "1.2.3". */
#define SURI_VERSION_STRING SURI_DETAIL_DOTTED(SURI_VERSION_MAJOR, SURI_VERSION_MINOR, SURI_VERSION_PATCH)

#define SURI_DETAIL_DOTTED(x, y, z) SURI_DETAIL_QUOTED(x) "." SURI_DETAIL_QUOTED(y) "." SURI_DETAIL_QUOTED(z)
#define SURI_DETAIL_QUOTED(number) #number

#endif
