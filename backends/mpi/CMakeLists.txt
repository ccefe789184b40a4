if(NOT SURI_MPI)
    return()
endif()
suri_find_mpi(has_mpi)
if(NOT has_mpi)
    message(STATUS "Suri: no suri::mpi, since MPI was not found")
    return()
endif()

suri_add_library(mpi SOURCES channel.cpp cores.cpp gpus.cpp job.cpp threads.cpp transport.cpp LINK suri::stencil MPI::MPI_CXX EXPORT mpi)
# The library refers to this weakly, so nothing else would take it from the archive.
target_link_options(suri_mpi INTERFACE $<HOST_LINK:LINKER:--undefined=suri_mpi_world>)
