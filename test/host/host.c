/* A C code that hands its diffusion to Suri, on a CPU and on a device with memory of its own. */
#include <suri/suri.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef _OPENMP
#include <omp.h>
#endif

enum { nx = 21, ny = 6 };
typedef struct {
    double at[ny + 2][nx + 2];
} Plane;

static void check(int holds, int line) {
    if (!holds) {
        printf("line %d has failed; the last message is \"%s\"\n", line, suri_message());
        exit(1);
    }
}

#define CHECK(condition) check(condition, __LINE__)
#define OK(call) CHECK((call) == 0)
#define REFUSED(call, phrase) CHECK((call) == 1 && strstr(suri_message(), phrase) != NULL)

/* All values are exact, whatever the order of the sums. Beyond the walls they stay 1. */
static Plane after_steps(int steps) {
    Plane now;
    for (int j = 0; j < ny + 2; ++j)
        for (int i = 0; i < nx + 2; ++i)
            now.at[j][i] = i % (nx + 1) == 0 || j % (ny + 1) == 0 ? 1 : i * j % 7;
    for (; steps > 0; --steps) {
        Plane const old = now;
        for (int j = 1; j <= ny; ++j)
            for (int i = 1; i <= nx; ++i)
                now.at[j][i] +=
                    (old.at[j][i - 1] + old.at[j][i + 1] + old.at[j - 1][i] + old.at[j + 1][i] - 4 * old.at[j][i]) / 8;
    }
    return now;
}

static int is_after(Plane const* plane, int steps) {
    Plane const expected = after_steps(steps);
    int same = 1;
    for (int j = 0; j < ny + 2; ++j)
        for (int i = 0; i < nx + 2; ++i)
            same &= plane->at[j][i] == expected.at[j][i];
    return same;
}

static suri_grid_options options_for(char const* backend) {
    return (suri_grid_options){.axes = 2, .cells = {nx, ny}, .length = {nx, ny}, .count = {nx, ny}, .backend = backend};
}

static suri_array array_at(void* data) {
    suri_wall const one = {SURI_OUTSIDE, 1};
    return (suri_array){.data = data, .ghosts = {1, 1}, .walls = {{one, one}, {one, one}}};
}

static suri_grid adopt(char const* backend, suri_array array) {
    suri_grid_options const options = options_for(backend);
    suri_grid grid = 0;
    OK(suri_create_grid(&options, &grid));
    OK(suri_wrap(grid, "T", &array));
    OK(suri_set_scalar(grid, "dt", 0.125));
    return grid;
}

static void keep_corner(void const* const* values, int64_t step, double time, void* corners) {
    ((double*)corners)[step] = ((double const*)values[0])[nx * ny - 1] + time;
}

static void steps_and_results(char const* backend) {
    Plane plane = after_steps(0);
    suri_grid const grid = adopt(backend, array_at(&plane));
    double corners[3] = {0};
    for (int step = 0; step < 3; ++step) {
        OK(suri_with_snapshot(grid, (char const*[]){"T"}, 1, keep_corner, corners));
        OK(suri_run(grid, "diffuse", 1));
    }
    OK(suri_wait(grid));
    for (int step = 0; step < 3; ++step)
        CHECK(corners[step] == after_steps(step).at[ny][nx] + step / 8.0);

    int const has_mirror = strcmp(backend, "fibers") == 0;
    CHECK(is_after(&plane, has_mirror ? 0 : 3));
    OK(suri_fetch(grid, NULL, NULL, NULL));
    CHECK(is_after(&plane, 3));
    suri_transfers transfers;
    OK(suri_count_transfers(grid, "T", &transfers));
    CHECK(transfers.to_device == has_mirror && transfers.from_device == 4L * has_mirror);

    double found = 0;
    plane.at[2][3] = 50;
    OK(suri_mark_changed(grid, "T", (int64_t[]){2, 1}, (int64_t[]){1, 1}));
    OK(suri_reduce(grid, "T", SURI_MAX, &found));
    CHECK(found == 50);
    OK(suri_run(grid, "diffuse", 1));
    OK(suri_get_scalar(grid, "last peak", &found));
    CHECK(found == 50);
    OK(suri_release(grid));
}

static void bad_input(char const* backend) {
    Plane plane = after_steps(0);
    suri_grid grid = 0;
    suri_grid_options options = options_for("abacus");
    REFUSED(suri_create_grid(&options, &grid), "no backend \"abacus\"");
    REFUSED(suri_create_grid(NULL, &grid), "null pointer");
    options = options_for(backend);
    options.count[1] = ny - 1;
    REFUSED(suri_create_grid(&options, &grid), "no rank has the cells from {0, 5}");
    options.axes = 3;
    REFUSED(suri_create_grid(&options, &grid), "Export<3>");
    REFUSED(suri_run(grid, "diffuse", 1), "never created");

    options = options_for(backend);
    OK(suri_create_grid(&options, &grid));
    REFUSED(suri_run(grid, "diffuse", 1), "no array has been wrapped as \"T\"");
    suri_array array = array_at(NULL);
    REFUSED(suri_wrap(grid, "T", &array), "\"T\" is a null pointer");
    array = array_at(&plane);
    array.ghosts[1] = 0;
    OK(suri_wrap(grid, "T", &array));
    REFUSED(suri_wrap(grid, "T", &array), "taken");
    REFUSED(suri_wrap(grid, "U", &array), "overlaps that of \"T\"");
    REFUSED(suri_run(grid, "diffuse", 1), "no scalar \"dt\"");
    OK(suri_set_scalar(grid, "dt", 1));
    REFUSED(suri_run(grid, "diffuse", 1), "needs 1 ghost of \"T\" along y");
    REFUSED(suri_run(grid, "difuse", 1), "no step \"difuse\"");
    REFUSED(suri_run(grid, NULL, 1), "null pointer");
    REFUSED(suri_run(grid, "trouble", 1), "suri_run: out of particles");
    REFUSED(suri_close(grid, "T"), "not open");
    OK(suri_release(grid));
    REFUSED(suri_run(grid, "diffuse", 1), "has been released");
    REFUSED(suri_release(grid), "has been released");
    CHECK(is_after(&plane, 0));
}

#ifdef _OPENMP
/* With no accelerator, OpenMP runs these regions on the host, whose memory a CPU's backend shares. */
static void target_loops(void) {
    int const device = omp_get_initial_device();
    Plane* const plane = omp_target_alloc(sizeof *plane, device);
    *plane = after_steps(0);
    suri_array array = array_at(plane);
    array.on_device = 1;
    suri_grid const grid = adopt("serial", array);
    OK(suri_run(grid, "diffuse", 3));

    suri_view view;
    OK(suri_open(grid, "T", SURI_READ + SURI_WRITE, &view));
    double* const T = view.data;
    CHECK(T == &plane->at[1][1] && is_after(plane, 3));
    REFUSED(suri_run(grid, "diffuse", 1), "access to it is open");
#pragma omp target teams distribute parallel for device(device) is_device_ptr(T) map(to : view)
    for (int64_t j = 0; j < view.extents[1]; ++j)
        for (int64_t i = 0; i < view.extents[0]; ++i)
            T[i + j * view.strides[1]] = 2;
    OK(suri_close(grid, "T"));
    double sum = 0;
    OK(suri_reduce(grid, "T", SURI_SUM, &sum));
    CHECK(sum == 2 * nx * ny);
    OK(suri_release(grid));
    omp_target_free(plane, device);
}
#endif

int main(void) {
    for (int on_device = 0; on_device < 2; ++on_device) {
        steps_and_results(on_device ? "fibers" : "serial");
        bad_input(on_device ? "fibers" : "serial");
    }
#ifdef _OPENMP
    target_loops();
#endif
    return 0;
}
