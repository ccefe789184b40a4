# The suite that every backend passes.
set(conformance_sources launch memory places queue block atomic warp numbers algorithm)
list(TRANSFORM conformance_sources REPLACE ".+" "${CMAKE_CURRENT_LIST_DIR}/\\0.cpp")
