suri_add_library(port
    HEADERS ${PROJECT_SOURCE_DIR}/include
    LINK suri::stencil
    SOURCES call.cpp cpu_engine.cpp gpu_engine.cpp program.cpp row_totals.cpp
            runtime.cpp section.cpp settings.cpp skew.cpp verification.cpp)
