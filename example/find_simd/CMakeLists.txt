# Three scalar programs for suri-simd. The headers named *_packs.hpp follow its advice.
foreach(name gauss_seidel residual matrices)
    add_executable(scalar_${name} ${name}.cpp)
    target_compile_features(scalar_${name} PRIVATE cxx_std_20)
    add_dependencies(examples scalar_${name})
    if(TARGET suri::suri-simd AND CMAKE_GENERATOR MATCHES "^(Ninja|Unix Makefiles)$")
        suri_find_simd(scalar_${name})
    endif()
endforeach()
