include(${CMAKE_CURRENT_LIST_DIR}/dependencies.cmake)
planted_require_found()
include(${CMAKE_CURRENT_LIST_DIR}/planted-targets.cmake)
