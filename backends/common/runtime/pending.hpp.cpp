#include </work/main/backends/common/runtime/pending.hpp>
