// Compiles standard input with the NVRTC that it is linked to, and prints the PTX. Its arguments are NVRTC's options.
#include <iostream>
#include <iterator>
#include <nvrtc.h>

int main(int count, char** options) {
    std::string source(std::istreambuf_iterator<char>(std::cin), {});
    nvrtcProgram program;
    size_t size;
    if (nvrtcCreateProgram(&program, source.c_str(), "kernels.cu", 0, 0, 0)) return 1;
    if (nvrtcCompileProgram(program, count - 1, options + 1) || nvrtcGetPTXSize(program, &size)) return 1;
    std::string ptx(size, 0);
    nvrtcGetPTX(program, ptx.data());
    std::cout << ptx;
}
