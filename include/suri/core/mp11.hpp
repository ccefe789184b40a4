// Includes Boost.MP11's algorithms. Older releases name template parameters `I`, which is a macro after <complex.h>.
#pragma once

#pragma push_macro("I")
#undef I
#include <boost/mp11/algorithm.hpp>
#pragma pop_macro("I")
