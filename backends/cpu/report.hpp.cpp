#include </work/main/backends/cpu/report.hpp>
