add_executable(simulate-screen simulate_screen.cpp)
target_link_libraries(simulate-screen PRIVATE atl-own)
