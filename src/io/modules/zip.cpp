#include "../modules.hpp"

extern "C" const planted::ZipCalls planted_calls{.source = zip_source_buffer_create,
                                                 .free_source = zip_source_free,
                                                 .open = zip_open_from_source,
                                                 .close = zip_discard,
                                                 .stat = zip_stat_index,
                                                 .open_member = zip_fopen_index,
                                                 .read = zip_fread,
                                                 .close_member = zip_fclose};
