// A tool that attaches itself as Nsight's do, and prints each NVTX range.
#define NVTX_NO_IMPL
#include <cstdio>

#include <nvtx3/nvToolsExt.h>

namespace {

int push(char const* text) {
    return std::printf("<%s", text);
}

int pop() {
    return std::printf(">");
}

} // namespace

extern "C" int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t table_of) { // NOLINT(readability-identifier-naming)
    NvtxFunctionTable functions = nullptr;
    unsigned count = 0;
    static_cast<NvtxExportTableCallbacks const*>(table_of(NVTX_ETID_CALLBACKS))
        ->GetModuleFunctionTable(NVTX_CB_MODULE_CORE, &functions, &count);
    *functions[NVTX_CBID_CORE_RangePushA] = reinterpret_cast<NvtxFunctionPointer>(&push);
    *functions[NVTX_CBID_CORE_RangePop] = reinterpret_cast<NvtxFunctionPointer>(&pop);
    return 1;
}
