set(generator "")
if(TARGET suri::jit)
    set(generator suri::jit)
endif()

suri_add_library(autodiff
    HEADERS ${PROJECT_SOURCE_DIR}/include
    LINK suri::common ${generator}
    SOURCES
        activity.cpp
        adjoint.cpp
        algebra.cpp
        chain_rule.cpp
        derivation.cpp
        emit.cpp
        history.cpp
        import.cpp
        operation.cpp
        parts.cpp
        passes.cpp
        program.cpp
        replay.cpp
        scatter.cpp
        sweeps.cpp
        tangent.cpp
        utilities.cpp)
target_compile_definitions(suri_autodiff PRIVATE SURI_CAN_GENERATE=$<BOOL:${generator}>)
