// Reports macros of other libraries that have the name of one of Suri's public functions. Each macro is undefined after
// its message, so that no further errors follow. A name that only some headers declare is checked in those headers.
#pragma once

#if defined(min) || defined(max)
#error "min or max is a macro, as after <X11/Xlibint.h>, and hides Suri's function; #undef both before including Suri"
#undef min
#undef max
#endif

#ifdef index
#error "index is a macro, as after <X11/Xos.h>, and hides suri::index; #undef it before including Suri"
#undef index
#endif
