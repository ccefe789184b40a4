#include </work/main/backends/cpu/team.hpp>
