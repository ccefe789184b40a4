#include </work/main/backends/common/core/process_wide.hpp>
