"""Writes the Fortran module through which a program calls the run time, and its C++ side.

Each target gets names of its own, so that several can be linked into one program.
"""

# Each argument is an array or a scalar of any type, so that the kind of a default integer does not matter.
ENTRIES = {
    "array": "n array lower layout",
    "integers": "n values",
    "reals": "n values",
    "flags": "n values",
    "unwanted": "",
    "launch": "n default_real",
    "computed": "n values array",
    "reads": "array bounds bytes layout",
    "writes": "array bounds bytes layout",
    "fresh": "array layout",
    "forget": "array layout",
    "release": "array layout",
    "release_all": "",
    "begin_call": "array passing layout",
    "end_call": "",
    "release_copy": "array layout",
    "receiving": "request",
    "received": "requests count",
    "clock": "",
}
RESULTS = {
    "real_4": ("real(c_float)", "real({}, c_float)"),
    "real_8": ("real(c_double)", "{}"),
    "integer_4": ("integer(c_int32_t)", "int({}, c_int32_t)"),
    "integer_8": ("integer(c_int64_t)", "int({}, c_int64_t)"),
    "logical": ("logical", "{} > 0"),
}


def fortran_module(name: str) -> str:
    lines = [
        "! Written by suri-port.",
        f"module {name}",
        "  use, intrinsic :: iso_c_binding",
        "  implicit none",
        "  private",
        "  integer, parameter, public :: suri_port_index = c_int64_t, suri_port_real = c_double",
        "  integer, parameter, public :: suri_port_flag = c_bool",
        "  integer(c_int64_t), parameter, public :: suri_port_far = 2_c_int64_t**40",
        *(f"  public :: suri_port_{entry}" for entry in (*ENTRIES, "declined", "number")),
        *(f"  public :: suri_port_{result}_result" for result in RESULTS),
        "  interface",
    ]
    for entry, listed in ENTRIES.items():
        arguments = listed.split()
        lines += [
            f"    subroutine suri_port_{entry}({', '.join(arguments)}) &",
            f"        bind(c, name='{name}_{entry}')",
            "      import",
        ]
        for argument in arguments:
            lines.append(f"      type(*), dimension(..), optional, target :: {argument}")
        lines.append("    end subroutine")
    lines += [
        f"    logical(c_bool) function suri_port_declined() bind(c, name='{name}_declined')",
        "      import",
        "    end function",
        f"    real(c_double) function result_of(stage, n) bind(c, name='{name}_result')",
        "      import",
        "      type(*), dimension(..) :: stage, n",
        "    end function",
        "  end interface",
        "contains",
        "  real(c_double) function suri_port_number(flag)",
        "    logical, intent(in) :: flag",
        "    suri_port_number = merge(1, 0, flag)",
        "  end function",
    ]
    for result, (type_, conversion) in RESULTS.items():
        lines += [
            f"  {type_} function suri_port_{result}_result(stage, n) result(value)",
            "    type(*), dimension(..) :: stage, n",
            "    value = " + conversion.format("result_of(stage, n)"),
            "  end function",
        ]
    return "\n".join([*lines, "end module", ""])


def cpp_entries(name: str) -> list[str]:
    lines = ['extern "C" {']
    for entry, listed in ENTRIES.items():
        arguments = listed.split()
        parameters = ", ".join(f"CFI_cdesc_t const* {a}" for a in arguments)
        forms = {
            "n": "integer_in(described(n))",
            "passing": "Passing(integer_in(described(passing)))",
            "array": "laid_out(described(array), described(layout))" if "layout" in arguments else "described(array)",
        }
        passed = ", ".join(forms.get(a, f"described({a})") for a in arguments if a != "layout")
        lines += [f"void {name}_{entry}({parameters}) {{", f"    program.{entry}({passed});", "}"]
    lines += [f"bool {name}_declined() {{", "    return program.declined();", "}"]
    lines += [f"double {name}_result(CFI_cdesc_t const* stage, CFI_cdesc_t const* n) {{"]
    lines += ["    return program.result(integer_in(described(stage)), integer_in(described(n)));", "}"]
    return [*lines, "}"]
