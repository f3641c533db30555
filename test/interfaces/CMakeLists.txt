# Generates PACKAGE from the definitions here, as its release in DISTRO has them. See build.py.
cmake_minimum_required(VERSION 3.20)
project(${PACKAGE})

foreach(needed ament_cmake rosidl_default_generators action_msgs geometry_msgs nav_msgs std_msgs)
  find_package(${needed} REQUIRED)
endforeach()

# The wheels name include folders of the machine that built them.
get_directory_property(imported IMPORTED_TARGETS)
list(FILTER imported INCLUDE REGEX "__rosidl_generator_py$")
set_target_properties(${imported} PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "")

file(GLOB definitions RELATIVE ${CMAKE_SOURCE_DIR} msg/* action/*)
rosidl_generate_interfaces(${PACKAGE} ${definitions} DEPENDENCIES geometry_msgs nav_msgs std_msgs)
ament_package()
