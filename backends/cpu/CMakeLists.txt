suri_add_library(cpu
    SOURCES allocate.cpp block.cpp block_executor.cpp block_list.cpp copy.cpp faults.cpp fiber.cpp fiber_scheduler.cpp
            host.cpp progress.cpp queue.cpp race_detector.cpp shared_arena.cpp stacks.cpp task_queue.cpp worker.cpp
    LINK suri::common)

suri_find_boost_context()
if(TARGET Boost::context)
    target_link_libraries(suri_cpu PRIVATE Boost::context)
    target_compile_definitions(suri_cpu PRIVATE SURI_HAS_BOOST_CONTEXT)
    set_target_properties(suri_cpu PROPERTIES SURI_NEEDS_BOOST_CONTEXT ON EXPORT_PROPERTIES SURI_NEEDS_BOOST_CONTEXT)
else()
    message(STATUS "Suri: some barriers on a CPU will be slow, since Boost.Context was not found")
endif()

suri_find_hwloc()
if(TARGET suri::hwloc)
    target_sources(suri_cpu PRIVATE caches_from_hwloc.cpp)
    target_link_libraries(suri_cpu PRIVATE suri::hwloc)
    set_target_properties(suri_cpu PROPERTIES SURI_NEEDS_HWLOC ON)
else()
    target_sources(suri_cpu PRIVATE caches_from_sysfs.cpp)
    message(STATUS "Suri: reading the caches' sizes from /sys, since hwloc was not found")
endif()
set_property(TARGET suri_cpu APPEND PROPERTY EXPORT_PROPERTIES SURI_NEEDS_HWLOC)
