"""Translates the stencil loops of a Fortran program into stages that Suri runs."""
