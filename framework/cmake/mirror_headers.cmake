# Makes the folder `mirror` hold the public headers of the folder `source`: those in the list
# `documented`, and all that they include. Adds a header with the release and a hash of them all.
cmake_minimum_required(VERSION 3.22)
set(generated sdk/headers_hash.hpp)

set(public "")
while(documented)
  list(POP_FRONT documented header)
  if(header IN_LIST public OR header STREQUAL generated)
    continue()
  endif()
  list(APPEND public ${header})
  file(STRINGS ${source}/${header} includes REGEX "^#include \"brood/")
  list(TRANSFORM includes REPLACE "^#include \"brood/([^\"]*)\".*" "\\1")
  list(APPEND documented ${includes})
endwhile()
list(SORT public)

file(GLOB_RECURSE stale RELATIVE ${mirror} ${mirror}/*.hpp)
list(REMOVE_ITEM stale ${public} ${generated})
foreach(header IN LISTS stale)
  file(REMOVE ${mirror}/${header})
endforeach()

foreach(header IN LISTS public)
  configure_file(${source}/${header} ${mirror}/${header} COPYONLY)
  file(SHA256 ${source}/${header} hash)
  string(APPEND hashes ${hash})
endforeach()

string(SHA256 hash ${hashes})
string(SUBSTRING ${hash} 0 12 hash)
file(CONFIGURE OUTPUT ${mirror}/${generated} @ONLY CONTENT [[
#pragma once

#define BROOD_HEADERS "@version@, headers @hash@"
]])
