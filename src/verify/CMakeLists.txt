planted_layer(verify ON poly SOURCES sos_checker.cpp)
