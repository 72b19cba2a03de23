planted_layer(io ON cluster spike SOURCES documents.cpp file_access.cpp npy.cpp sos_documents.cpp)
target_link_libraries(planted_io PRIVATE nlohmann_json::nlohmann_json)
