/* Suri for C: grids on the caller's ranks, fields on its arrays, and the steps that a C++ file exports with
 * <suri/export.hpp>. A program that uses it links suri::c.
 *
 * Every function returns 0, or else 1 and leaves the cause to suri_message. Axes go x first, and indices from 0. All of
 * a grid's ranks make each call, unless it is marked as local, and one thread at a time. */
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
/* They add up: SURI_FACE_X + SURI_FACE_Y is an edge along z. */
enum { SURI_CELL = 0, SURI_FACE_X = 1, SURI_FACE_Y = 2, SURI_FACE_Z = 4 };
enum { SURI_NO_WALL, SURI_DIRICHLET, SURI_NEUMANN, SURI_EVEN, SURI_OUTSIDE };
enum { SURI_SUM, SURI_MIN, SURI_MAX };
enum { SURI_READ = 1, SURI_WRITE = 2 };

typedef struct {
    int axes;
    int64_t cells[3]; /* of the whole grid */
    double length[3];
    double origin[3];
    int periodic[3];
    int64_t first[3]; /* this rank's cells */
    int64_t count[3];
    int const* communicator; /* from MPI_Comm_c2f; null for this process alone */
    char const* backend;     /* null or empty for the default of the exporting file */
} suri_grid_options;

typedef struct {
    int kind;
    double value;
} suri_wall;

typedef struct {
    void* data; /* the first ghost */
    int type;
    int location;
    int64_t ghosts[3];
    int64_t extents[3]; /* with the ghosts; all 0 stands for this rank's points and their ghosts */
    int64_t strides[3]; /* in elements; all 0 stands for no gaps, with x fastest */
    int caller_fills_ghosts;
    int on_device;
    suri_wall walls[3][2]; /* low, then high */
} suri_array;

/* This rank's points on the grid's device, without ghosts. */
typedef struct {
    void* data;
    int64_t extents[3];
    int64_t strides[3];
    void* queue; /* a cudaStream_t or hipStream_t, or null */
} suri_view;

typedef struct {
    int64_t to_device;
    int64_t from_device;
    int64_t bytes_to_device;
    int64_t bytes_from_device;
} suri_transfers;

/* values[i] is this rank's points of the i-th field, dense and without ghosts, until the task returns. */
typedef void suri_task(void const* const* values, int64_t step, double time, void* context);

/* The cause of this thread's last failure, until its next. */
char const* suri_message(void);

int suri_create_grid(suri_grid_options const* options, suri_grid* grid);
/* Waits for the grid's tasks. It fetches nothing, and after it no array is touched. */
int suri_release(suri_grid grid);

int suri_wrap(suri_grid grid, char const* field, suri_array const* array);
int suri_set_scalar(suri_grid grid, char const* scalar, double value);
int suri_set_clock(suri_grid grid, double time, int64_t step);
int suri_run(suri_grid grid, char const* step, int64_t count);
int suri_reduce(suri_grid grid, char const* field, int reduction, double* result);
int suri_fill_ghosts(suri_grid grid, char const* field);

/* Local. A null or empty name stands for all fields, and a null `first` and `count` for whole arrays. */
int suri_fetch(suri_grid grid, char const* field, int64_t const* first, int64_t const* count);
int suri_mark_changed(suri_grid grid, char const* field, int64_t const* first, int64_t const* count);
int suri_count_transfers(suri_grid grid, char const* field, suri_transfers* transfers);

/* Local. */
int suri_get_scalar(suri_grid grid, char const* scalar, double* value);
int suri_get_clock(suri_grid grid, double* time, int64_t* step);
/* Prints what a step does. */
int suri_explain(suri_grid grid, char const* step);

/* Lends the field's memory to the caller's own kernels, for SURI_READ, SURI_WRITE or their sum. No step may write the
 * field until it is closed. */
int suri_open(suri_grid grid, char const* field, int mode, suri_view* view);
int suri_close(suri_grid grid, char const* field);

/* Copies the fields, and returns while another thread calls `task` with the copy. It waits if two are unfinished. The
 * task must not call Suri or MPI. */
int suri_with_snapshot(suri_grid grid, char const* const* fields, int count, suri_task* task, void* context);
/* Local: returns when all tasks have. */
int suri_wait(suri_grid grid);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*,readability-identifier-naming,performance-enum-size) */

#endif
