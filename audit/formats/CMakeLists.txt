# The SPDX lists come from the npm packages of these names, which Debian has as node-NAME.
foreach(package spdx-license-ids spdx-exceptions)
  string(MAKE_C_IDENTIFIER "${package}" name)
  string(TOUPPER "${name}_DIR" name)
  find_path(${name} index.json
    PATHS /usr/share/nodejs/${package} /usr/lib/node_modules/${package} NO_DEFAULT_PATH)
  if(NOT ${name})
    message(FATAL_ERROR "Install node-${package}, or set ${name} to the folder of the npm package ${package}.")
  endif()
endforeach()

# embed(NAME FILE...): defines audit::embedded::NAME as the files' text, one after another.
function(embed name)
  set(text "")
  foreach(file IN LISTS ARGN)
    file(READ "${file}" part)
    string(APPEND text "${part}")
  endforeach()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  set(source "${CMAKE_CURRENT_BINARY_DIR}/${name}.cc")
  file(CONFIGURE OUTPUT "${source}" @ONLY CONTENT [[
#include "audit/formats/embedded.h"
const std::string_view audit::embedded::@name@ = R"embedded(@text@)embedded";
]])
  target_sources(tenon_audit PRIVATE "${source}")
endfunction()

embed(page_markup page/page.html)
embed(page_style page/page.css)
embed(page_script page/treemap.js page/page.js)
embed(license_ids "${SPDX_LICENSE_IDS_DIR}/index.json" "${SPDX_LICENSE_IDS_DIR}/deprecated.json")
embed(exception_ids "${SPDX_EXCEPTIONS_DIR}/index.json")

target_sources(tenon_audit PRIVATE
  cyclonedx.cc
  html.cc
  inventory.cc
  license.cc
  location.cc
  provenance.cc
  spdx.cc
  stamp.cc)
