# The packs and the CPU sweep, for the build's own processor and for each x86 register width.
set(sources pack.cpp ../sweep/row_sweep.cpp ../sweep/reductions.cpp)
add_test_program(simd ${sources} ../sweep/replay.cpp LABELS simd)

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64" AND SURI_NATIVE)
    foreach(level "sse2;16;x86-64" "avx2;32;x86-64-v3" "avx512f;64;x86-64-v4")
        list(POP_FRONT level feature bytes architecture)
        add_test_program(simd_${feature} ${sources} LABELS simd
            LAUNCHER sh ${CMAKE_CURRENT_SOURCE_DIR}/if_processor_has.sh ${feature})
        target_compile_options(simd_${feature} PRIVATE -march=${architecture})
        target_compile_definitions(simd_${feature} PRIVATE EXPECTED_BYTES=${bytes})
    endforeach()
endif()
