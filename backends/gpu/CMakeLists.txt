suri_add_library(gpu LINK suri::common)
