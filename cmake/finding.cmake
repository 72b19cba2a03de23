# Each macro takes the Debian package that has what it looks for. scripts/build installs those, and
# planted_require_found() names the ones that are missing.
find_package(PkgConfig QUIET)
set(planted_missing "")

macro(planted_note debian found)
  if(NOT ${found})
    list(APPEND planted_missing ${debian})
  endif()
endmacro()

macro(planted_find_package debian name)
  find_package(${name} ${ARGN} QUIET)
  planted_note(${debian} ${name}_FOUND)
endmacro()

# Makes the target PkgConfig::planted_NAME.
macro(planted_find_module debian name)
  if(PKG_CONFIG_FOUND)
    pkg_check_modules(planted_${name} QUIET IMPORTED_TARGET ${ARGN})
  endif()
  planted_note(pkg-config PKG_CONFIG_FOUND)
  planted_note("${debian}" planted_${name}_FOUND)
endmacro()

# Makes the target planted::NAME.
macro(planted_find_library debian name file)
  find_library(PLANTED_${name}_LIBRARY ${file})
  planted_note(${debian} PLANTED_${name}_LIBRARY)
  if(NOT TARGET planted::${name})
    add_library(planted::${name} UNKNOWN IMPORTED)
    set_target_properties(planted::${name} PROPERTIES IMPORTED_LOCATION ${PLANTED_${name}_LIBRARY})
  endif()
endmacro()

macro(planted_find_header debian variable header)
  find_path(${variable} ${header})
  planted_note(${debian} ${variable})
endmacro()

macro(planted_require_found)
  if(planted_missing)
    list(REMOVE_DUPLICATES planted_missing)
    list(JOIN planted_missing " " planted_missing)
    message(FATAL_ERROR "planted needs libraries that are missing. On Debian or Ubuntu, run:\n"
                        "  sudo apt-get install ${planted_missing}")
  endif()
endmacro()
