/* This is Suri's C interface. It makes grids on the caller's ranks and fields on the caller's arrays, and runs the
 * steps that a C++ file exports with <suri/export.hpp>. A program that uses it links suri::c.
 *
 * Every function returns 0 on success. On failure it returns 1, and suri_message gives the cause. Axes go x first, and
 * indices count from 0. All of a grid's ranks make each call, unless it is marked as local. Only one thread at a time
 * may use a grid. */
#ifndef SURI_SURI_H
#define SURI_SURI_H

#include <suri/core/version.h>

/* NOLINTBEGIN(modernize-*,readability-identifier-naming,performance-enum-size): this is C */
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* No two grids ever have the same number, and none has 0. */
typedef int64_t suri_grid;

enum { SURI_DOUBLE, SURI_FLOAT, SURI_INT32, SURI_UINT8 };
/* These locations add up: SURI_FACE_X + SURI_FACE_Y is an edge along z. */
enum { SURI_CELL = 0, SURI_FACE_X = 1, SURI_FACE_Y = 2, SURI_FACE_Z = 4 };
enum { SURI_NO_WALL, SURI_DIRICHLET, SURI_NEUMANN, SURI_EVEN, SURI_OUTSIDE };
enum { SURI_SUM, SURI_MIN, SURI_MAX };
enum { SURI_READ = 1, SURI_WRITE = 2 };

typedef struct {
    int axes;
    int64_t cells[3]; /* These count the whole grid. */
    double length[3];
    double origin[3];
    int periodic[3];
    int64_t first[3]; /* This rank has `count` cells from `first` on. */
    int64_t count[3];
    int const* communicator; /* Pass the result of MPI_Comm_c2f, or null for this process alone. */
    char const* backend;     /* A null or empty name selects the exporting file's default. */
} suri_grid_options;

typedef struct {
    int kind;
    double value;
} suri_wall;

typedef struct {
    void* data; /* This is the address of the first ghost cell. */
    int type;
    int location;
    int64_t ghosts[3];
    int64_t extents[3]; /* These include the ghosts. All 0 means this rank's points and their ghosts. */
    int64_t strides[3]; /* These count elements. All 0 means a dense array with x fastest. */
    int caller_fills_ghosts;
    int on_device;
    suri_wall walls[3][2]; /* Each axis has its low wall first. */
} suri_array;

/* Describes this rank's points on the grid's device, without ghosts. */
typedef struct {
    void* data;
    int64_t extents[3];
    int64_t strides[3];
    void* queue; /* This is a cudaStream_t or a hipStream_t, or null. */
} suri_view;

typedef struct {
    int64_t to_device;
    int64_t from_device;
    int64_t bytes_to_device;
    int64_t bytes_from_device;
} suri_transfers;

/* values[i] holds this rank's points of the i-th field, dense and without ghosts, until the task returns. */
typedef void suri_task(void const* const* values, int64_t step, double time, void* context);

/* Returns the cause of this thread's last failure. The text is valid until the next failure. */
char const* suri_message(void);

int suri_create_grid(suri_grid_options const* options, suri_grid* grid);
/* Waits for the grid's tasks. It fetches nothing, and Suri touches no array afterwards. */
int suri_release(suri_grid grid);

int suri_wrap(suri_grid grid, char const* field, suri_array const* array);
int suri_set_scalar(suri_grid grid, char const* scalar, double value);
int suri_set_clock(suri_grid grid, double time, int64_t step);
int suri_run(suri_grid grid, char const* step, int64_t count);
int suri_reduce(suri_grid grid, char const* field, int reduction, double* result);
int suri_fill_ghosts(suri_grid grid, char const* field);

/* These are local. A null or empty name means all fields, and a null `first` and `count` mean whole arrays. */
int suri_fetch(suri_grid grid, char const* field, int64_t const* first, int64_t const* count);
int suri_mark_changed(suri_grid grid, char const* field, int64_t const* first, int64_t const* count);
int suri_count_transfers(suri_grid grid, char const* field, suri_transfers* transfers);

/* These are local. */
int suri_get_scalar(suri_grid grid, char const* scalar, double* value);
int suri_get_clock(suri_grid grid, double* time, int64_t* step);
/* Prints what a step does. */
int suri_explain(suri_grid grid, char const* step);

/* Lends the field's memory to the caller's own kernels, for SURI_READ, SURI_WRITE or their sum. No step may write the
 * field until it is closed. */
int suri_open(suri_grid grid, char const* field, int mode, suri_view* view);
int suri_close(suri_grid grid, char const* field);

/* Copies the fields, and returns while another thread calls `task` with the copy. It first waits if two tasks are
 * unfinished. The task must not call Suri or MPI. */
int suri_with_snapshot(suri_grid grid, char const* const* fields, int count, suri_task* task, void* context);
/* Waits until all tasks have returned. It is local. */
int suri_wait(suri_grid grid);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*,readability-identifier-naming,performance-enum-size) */

#endif
