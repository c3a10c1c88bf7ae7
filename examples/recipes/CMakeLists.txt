cmake_minimum_required(VERSION 3.18)
project(models NONE)

find_program(SHAPEGATE shapegate REQUIRED)
set(MODELS ${CMAKE_CURRENT_SOURCE_DIR}/model.mlir)

add_custom_command(
  OUTPUT models.checked
  COMMAND ${SHAPEGATE} check ${MODELS}
  COMMAND ${CMAKE_COMMAND} -E touch models.checked
  DEPENDS ${MODELS}
  VERBATIM)
add_custom_target(check_models ALL DEPENDS models.checked)
