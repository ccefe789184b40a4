set(generator "")
if(TARGET suri::jit)
    set(generator suri::jit)
endif()

suri_add_library(autodiff
    HEADERS ${PROJECT_SOURCE_DIR}/include
    LINK suri::stencil ${generator}
    SOURCES
        activity.cpp
        adjoint.cpp
        chain_rule.cpp
        context.cpp
        emit.cpp
        expressions.cpp
        gradient.cpp
        history.cpp
        import.cpp
        interpreted_stage.cpp
        operation.cpp
        parts.cpp
        passes.cpp
        replay.cpp
        tangent.cpp
        utilities.cpp
        wall_adjoints.cpp)
target_compile_definitions(suri_autodiff PRIVATE SURI_CAN_GENERATE=$<BOOL:${generator}>)
