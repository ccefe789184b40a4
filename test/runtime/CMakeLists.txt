# Without OpenMP and TBB, in whose libraries TSan sees races that are not there.
add_test_program(stress stress.cpp pipeline.cpp ../conformance/queue.cpp LINK suri::fibers LABELS threads)
