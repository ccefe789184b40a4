add_library(no_mistake OBJECT mistakes.cpp)
target_link_libraries(no_mistake PRIVATE suri::serial $<TARGET_NAME_IF_EXISTS:suri::cuda> $<TARGET_NAME_IF_EXISTS:suri::hip>)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS mistakes.cpp)
file(STRINGS mistakes.cpp cases REGEX "^#(el)?if defined")
foreach(case IN LISTS cases)
    string(REGEX MATCH "defined\\(([a-z_]+)\\) +// (.+)" found "${case}")
    set(name ${CMAKE_MATCH_1})
    set(phrase "${CMAKE_MATCH_2}")
    string(REGEX MATCH "^(cuda|hip)" gpu ${name})
    if(gpu AND NOT TARGET suri::${gpu})
        continue()
    endif()
    # The commonest mistakes must not bury their message. The compiler adds errors of its own to a ?:, and to a call that is not constexpr.
    set(most 1000)
    if(name MATCHES "^(no_next|sum_in|offset_from|assign_with|branch_on)")
        set(most 1)
    elseif(name MATCHES "^(conditional|std_)")
        set(most 3)
    endif()
    add_test(NAME compile_error_${name} COMMAND_EXPAND_LISTS
        COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/first_error.sh "${phrase}" ${most}
                ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only -D${name} ${CMAKE_CURRENT_SOURCE_DIR}/mistakes.cpp
                "-D$<JOIN:$<TARGET_PROPERTY:no_mistake,COMPILE_DEFINITIONS>,;-D>"
                "-I$<JOIN:$<TARGET_PROPERTY:no_mistake,INCLUDE_DIRECTORIES>,;-I>")
endforeach()

# add_nvcc_error(<name> <phrase> <most errors>): <name>.cpp is compiled with the options that suri::cuda gives its users, and no others.
function(add_nvcc_error name phrase most)
    suri_lint_as_host_code(${name}.cpp suri::serial)
    if(NOT TARGET suri::cuda)
        return()
    endif()
    get_target_property(options suri_cuda INTERFACE_COMPILE_OPTIONS)
    string(REGEX MATCHALL "--[^;>]+" options "${options}")
    add_test(NAME compile_error_${name}_under_nvcc COMMAND_EXPAND_LISTS
        COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/first_error.sh "${phrase}" ${most}
                ${CMAKE_CUDA_COMPILER} -std=c++20 ${options} -x cu -ptx -o /dev/null
                -DSURI_HAS_CUDA -DSURI_DEFAULT_ACCELERATOR=AccCuda ${CMAKE_CURRENT_SOURCE_DIR}/${name}.cpp
                "-I$<JOIN:$<TARGET_PROPERTY:no_mistake,INCLUDE_DIRECTORIES>,;-I>")
    set_tests_properties(compile_error_${name}_under_nvcc PROPERTIES LABELS toolchains)
endfunction()
add_nvcc_error(lambda_kernel "nvcc cannot pass a lambda" 1)
add_nvcc_error(host_helper "calling a __host__ function" 2)
