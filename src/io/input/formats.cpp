// Recognises a file's format by its first bytes.
#include "formats.hpp"

#include "../hdf5/store.hpp"

#include <filesystem>

#include <fcntl.h>

namespace suri::detail::input {
namespace {

using namespace std::string_view_literals;

constexpr Index segy_header_bytes = 3600;

/// Quotes a path as one shell word, which no program takes for an option.
std::string shell_word(std::string const& path) {
    std::string word = path.starts_with('/') ? "'" : "'./";
    for (char const c : path)
        word += c == '\'' ? "'\\''" : std::string(1, c);
    return word + "'";
}

/// SEG-Y has no magic number. Its text header begins with a C, in EBCDIC or ASCII, but some programs leave it blank.
bool looks_like_segy(std::string_view start, std::filesystem::path const& path) {
    if (std::ssize(start) < segy_header_bytes)
        return false;
    auto const suffix = path.extension();
    auto const sample_format = start.substr(3224, 2);
    return suffix == ".sgy" || suffix == ".segy" || suffix == ".SGY" || suffix == ".SEGY" ||
           ((start[0] == '\xc3' || start[0] == 'C') && sample_format[0] == 0 && sample_format[1] >= 1 &&
            sample_format[1] <= 16);
}

/// Throws if the file has a common format that Suri does not read.
void name_other_format(std::string const& path, std::string_view start) {
    auto const begins = [&](auto... magic) { return (start.starts_with(magic) || ...); };
    auto const refuse = [&](char const* format, Pieces line) {
        cannot_read(path, {"it is ", format, ", which Suri does not read; convert it with `", join(line), "`"});
    };
    auto const from = shell_word(path);
    auto const to = [&](char const* suffix) { return shell_word(path + suffix); };
    auto const by_gdal = [&](char const* format) {
        refuse(format, {"gdal_translate -of netCDF ", from, " ", to(".nc")});
    };
    if (begins("PK\3\4"sv, "PK\5\6"sv))
        refuse("a zip archive, such as a .npz file", {"python3 -m zipfile -e ", from, " ", to(".unpacked")});
    if (begins("\x1f\x8b\x08"sv))
        refuse("compressed with gzip", {"gunzip -c ", from, " > ", to(".unpacked")});
    if (begins("MATLAB 5"sv))
        refuse("a MATLAB 5 file", {"python3 -c \"import sys, numpy, scipy.io; [numpy.save(sys.argv[1] + '.' + name, ",
                                   "array) for name, array in scipy.io.loadmat(sys.argv[1]).items() ",
                                   "if isinstance(array, numpy.ndarray)]\" ", from});
    if (begins("II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv))
        by_gdal("a TIFF or GeoTIFF file");
    if (begins("GRIB"sv))
        by_gdal("a GRIB file");
    if (begins("ncols"sv, "NCOLS"sv))
        by_gdal("an Esri ASCII grid");
    if (begins("DSAA"sv, "DSBB"sv, "DSRB"sv))
        by_gdal("a Surfer grid");
    if (looks_like_segy(start, path))
        refuse("a SEG-Y file",
               {"python3 -c \"import sys, numpy, segyio; numpy.save(sys.argv[2], ",
                "segyio.open(sys.argv[1], ignore_geometry=True).trace.raw[:].T)\" ", from, " ", to(".npy")});
}

std::unique_ptr<ArrayFile> open_classic(std::string const& path) {
    check_classic_size(path);
#ifdef SURI_HAS_NETCDF
    std::string problem;
    auto file = open_netcdf(path, problem);
    if (!file)
        cannot_read(path, {"it is damaged (", problem, ")"});
    return file;
#else
    cannot_read(path,
                {"it is a classic NetCDF file, and this build of Suri lacks libnetcdf; install it (libnetcdf-dev, ",
                 "or for MPI libnetcdf-mpi-dev) and build again, or convert the file with `nccopy -k nc4 ",
                 shell_word(path), " ", shell_word(path + "4"), "`"});
#endif
}

/// Returns null if the file is not HDF5.
std::unique_ptr<ArrayFile> open_if_hdf5(std::string const& path, [[maybe_unused]] std::string_view start) {
#ifdef SURI_HAS_HDF5
    if (!looks_like_hdf5(path))
        return nullptr;
#ifdef SURI_HAS_NETCDF
    // libnetcdf may have been built without NetCDF-4, and it needs file locks, which many cluster file systems lack.
    if (std::string ignored; suits_libnetcdf(path))
        if (auto file = open_netcdf(path, ignored))
            return file;
#endif
    return open_hdf5(path);
#else
    if (start.starts_with("\x89HDF") || start.starts_with("MATLAB 7.3"))
        start_hdf5(path); // This throws, and says what to install.
    return nullptr;
#endif
}

} // namespace

std::unique_ptr<ArrayFile> open_array_file(std::string const& path) {
    auto const start = OpenFile(path, O_RDONLY).read(segy_header_bytes);
    if (start.empty())
        cannot_read(path, {"it is empty"});
    if (start.starts_with("CDF"))
        return open_classic(path);
    if (auto file = open_if_hdf5(path, start))
        return file;
    name_other_format(path, start);
    cannot_read(path, {"it is no NetCDF, HDF5 or .npy file; if it is raw binary, give its type, as in ",
                       ".raw = {.type = \"float32\"}"});
}

void refuse_old_gmt_grid(ArrayFile const& file, std::string const& path) {
    if (auto const z = file.open("z"); !z || z->dimensions.size() != 1 || z->dimensions[0].name != "xysize")
        return;
    cannot_read(path,
                {"it is an old GMT or GEBCO grid, which Suri does not read; convert it with `",
                 "python3 -c \"import sys, numpy, xarray; d = xarray.open_dataset(sys.argv[1]); "
                 "c = {a: d[a + '_range'].values[0] + h * (numpy.arange(n) + d.z.attrs.get('node_offset', 0) / 2) "
                 "for a, n, h in zip('xy', d.dimension.values, d.spacing.values)}; "
                 "xarray.DataArray(d.z.values.reshape(len(c['y']), -1)[::-1], c, ('y', 'x'), 'z')"
                 ".to_netcdf(sys.argv[2])\" ",
                 shell_word(path), " ", shell_word(path + ".nc"), "`"});
}

} // namespace suri::detail::input
