# Defines suri::boost, Boost's headers, if they are found: the parent project's, a package's, or a bare folder.

set(SURI_BOOST_ADVICE
    "Suri needs Boost's headers (libboost-dev on Debian and Ubuntu); install them, or add their prefix to CMAKE_PREFIX_PATH")

if(TARGET suri::boost)
    return()
endif()

if(NOT TARGET Boost::headers AND NOT TARGET Boost::mp11)
    suri_find_config(Boost 1.74)
endif()

if(TARGET Boost::mp11)
    add_library(suri::boost INTERFACE IMPORTED)
    target_link_libraries(suri::boost INTERFACE Boost::mp11)
elseif(TARGET Boost::headers)
    add_library(suri::boost INTERFACE IMPORTED)
    target_link_libraries(suri::boost INTERFACE Boost::headers)
else()
    find_path(SURI_BOOST_INCLUDE_DIR boost/mp11.hpp HINTS ${Boost_ROOT} ${BOOST_ROOT} PATH_SUFFIXES include)
    if(SURI_BOOST_INCLUDE_DIR)
        add_library(suri::boost INTERFACE IMPORTED)
        target_include_directories(suri::boost INTERFACE ${SURI_BOOST_INCLUDE_DIR})
    endif()
endif()
