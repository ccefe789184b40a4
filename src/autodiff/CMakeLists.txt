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
        expressions.cpp
        fixed_stages.cpp
        gradient.cpp
        history.cpp
        import.cpp
        interpreted_stage.cpp
        jacobian.cpp
        parts.cpp
        passes.cpp
        replay.cpp
        stage_factory.cpp
        tangent.cpp
        traced_stage.cpp
        wall_adjoints.cpp)
target_compile_definitions(suri_autodiff PRIVATE SURI_CAN_GENERATE=$<BOOL:${generator}>)
