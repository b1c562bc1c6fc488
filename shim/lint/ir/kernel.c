#include "ir/kernel.h"

#include <string.h>

bool is_kernel(LLVMValueRef function)
{
    return LLVMGetFunctionCallConv(function) == LLVMSPIRKERNELCallConv;
}

const char *kernel_kind(LLVMValueRef function)
{
    return is_kernel(function) ? "kernel" : "function";
}

const char *kernel_name(LLVMValueRef function)
{
    return LLVMGetValueName2(function, &(size_t){0});
}

/* One element of the function's metadata of this name, or NULL. */
static LLVMValueRef metadata(LLVMValueRef function, const char *name, unsigned index)
{
    LLVMContextRef context = LLVMGetModuleContext(LLVMGetGlobalParent(function));
    unsigned kind = LLVMGetMDKindIDInContext(context, name, strlen(name));

    LLVMValueRef element = NULL;
    size_t count;
    LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(function, &count);
    for (unsigned i = 0; i < count; i++) {
        if (LLVMValueMetadataEntriesGetKind(entries, i) != kind)
            continue;
        LLVMValueRef list =
            LLVMMetadataAsValue(context, LLVMValueMetadataEntriesGetMetadata(entries, i));
        if (index < LLVMGetMDNodeNumOperands(list))
            element = LLVMGetOperand(list, index);
    }
    LLVMDisposeValueMetadataEntries(entries);
    return element;
}

static const char *metadata_text(LLVMValueRef function, const char *name, unsigned index)
{
    LLVMValueRef text = metadata(function, name, index);
    return text ? LLVMGetMDString(text, &(unsigned){0}) : "";
}

static uint64_t metadata_number(LLVMValueRef function, const char *name, unsigned index)
{
    LLVMValueRef number = metadata(function, name, index);
    return number ? LLVMConstIntGetZExtValue(number) : 0;
}

uint64_t kernel_required_size(LLVMValueRef function, unsigned dimension)
{
    return metadata_number(function, "reqd_work_group_size", dimension);
}

uint64_t kernel_required_sub_group_size(LLVMValueRef function)
{
    return metadata_number(function, "intel_reqd_sub_group_size", 0);
}

const char *kernel_parameter_name(LLVMValueRef function, unsigned index)
{
    return metadata_text(function, "kernel_arg_name", index);
}

bool kernel_parameter_is_unsigned(LLVMValueRef function, unsigned index)
{
    return *metadata_text(function, "kernel_arg_base_type", index) == 'u';
}
