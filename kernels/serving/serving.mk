# The serving benchmark and its example server. Unlike the other benchmarks they need libcurl and jansson, so
# they are left out where those are missing, as on a bare GPU host.
SERVING_PROGRAMS := $(BUILD)/bin/kernlap-serving $(BUILD)/bin/kernlap-example-server
SERVING_SHARED := $(wildcard tools/lib/base/*.c tools/lib/model/codec_*.c) tools/lib/model/json_out.c

ifeq ($(shell $(CC) $(CPPFLAGS) -include curl/curl.h -include jansson.h -E -x c /dev/null >/dev/null 2>&1 && echo found),found)
PROGRAMS += $(SERVING_PROGRAMS)
else
.PHONY: serving-left-out
all benchmarks: serving-left-out
serving-left-out:
	@echo "kernlap-serving is left out: it needs the headers of libcurl and jansson." >&2
endif

$(BUILD)/bin/kernlap-serving: SERVING_LIBS := -lcurl
$(BUILD)/bin/kernlap-serving: $(call objects,$(wildcard kernels/serving/*.c) tools/lib/net/url.c)
$(BUILD)/bin/kernlap-example-server: SERVING_LIBS := -pthread
$(BUILD)/bin/kernlap-example-server: $(call objects,$(wildcard kernels/serving/example/*.c))

$(SERVING_PROGRAMS): $(call objects,$(SERVING_SHARED))
	@mkdir -p $(@D)
	@echo "  link  $@"
	@$(LINK) $^ $(SERVING_LIBS) -ljansson -lm -o $@
