# Suri's sources compile with the flags of the project that uses them. Its -Werror must not stop at a warning in them.
function(suri_silence_warnings target)
    if(NOT (suri_IS_TOP_LEVEL AND SURI_WARNINGS))
        target_compile_options(${target} PRIVATE -w)
    endif()
endfunction()
