"""What each of Spark's functions does with its arguments, by name."""

from headwater.python.frames import verbs

# In these a string names a column, wherever it stands.
_COMPUTED = """abs acos acosh add_months aes_decrypt aes_encrypt array_except array_intersect
array_repeat array_size arrays_overlap ascii asin asinh atan atan2 atanh base64 bin bit_count
bit_get bit_length bitwiseNOT bitwise_not bround btrim cardinality cbrt ceil ceiling char char_length
character_length chr concat contains convert_timezone cos cosh cot csc curdate current_catalog
current_database current_date current_schema current_time current_timestamp current_timezone current_user
date_add date_diff date_from_unix_date date_part date_sub dateadd datediff datepart day dayname dayofmonth
dayofweek dayofyear days degrees e elt endswith equal_null exp expm1 extract factorial find_in_set floor
getbit greatest grouping grouping_id hex hour hours hypot ifnull ilike initcap input_file_name isnan
isnotnull isnull jaro_winkler_similarity json_array_length json_object_keys last_day lcase least left length
levenshtein like ln localtimestamp log log10 log1p log2 lower ltrim make_date make_dt_interval make_interval
make_time make_timestamp make_timestamp_ltz make_timestamp_ntz make_ym_interval map_concat map_keys
map_values mask minute monotonically_increasing_id month monthname months months_between nanvl negate
negative now nullif nullifzero nvl octet_length overlay parse_json parse_url pi pmod position positive pow
power printf quarter quote radians rand randn random randstr regexp regexp_count regexp_extract_all
regexp_instr regexp_like regexp_substr repeat replace right rint rlike round rtrim sec second sentences
sequence session_user shiftLeft shiftRight shiftleft shiftright shiftrightunsigned sign signum sin sinh size
soundex spark_partition_id split_part sqrt startswith str_to_map substr substring tan tanh time_diff
time_trunc timestamp_micros timestamp_millis timestamp_seconds toDegrees toRadians to_binary to_char
to_number to_time to_timestamp_ltz to_timestamp_ntz to_unix_timestamp to_varchar trim try_add
try_aes_decrypt try_divide try_make_timestamp try_mod try_multiply try_parse_json try_parse_url try_subtract
try_to_binary try_to_number try_to_timestamp try_url_decode typeof ucase unbase64 unhex uniform unix_date
unix_micros unix_millis unix_seconds upper url_decode url_encode user uuid version weekday weekofyear
width_bucket window_time xpath xpath_boolean xpath_double xpath_int xpath_long xpath_string year years
zeroifnull"""
# In these only the first argument may be a column's name.
_OF_FIRST = verbs.table_of(
    {
        verbs.computes: "array_contains array_join array_position assert_true collate conv date_format"
        " decode encode format_number from_unixtime from_utc_timestamp get_json_object instr lpad"
        " map_contains_key next_day regexp_extract regexp_replace rpad split substring_index to_csv to_date"
        " to_json to_timestamp to_utc_timestamp to_xml translate trunc try_to_date try_variant_get"
        " unix_timestamp variant_get",
        verbs.extracts: "array_append array_compact array_distinct array_insert array_prepend array_remove"
        " element_at flatten lag lead nth_value reverse shuffle",
        verbs.comparing(verbs.extracts): "array_max array_min sort_array",
        verbs.aggregates: "listagg listagg_distinct string_agg string_agg_distinct",
        verbs.hashes: "sha2",
    }
)
# In these the first argument is a constant.
AFTER_A_CONSTANT = {"concat_ws", "format_string", "date_trunc", "locate", "timestamp_add", "timestamp_diff"}
AFTER_A_CONSTANT |= {"call_function", "call_udf"}

VERBS = verbs.SUMMARIES | _OF_FIRST
VERBS |= verbs.table_of(
    {
        verbs.computes: f"{_COMPUTED} {' '.join(AFTER_A_CONSTANT)}",
        verbs.extracts: "get slice try_element_at",
        verbs.lists: "array array_union coalesce",
        verbs.decides: "nvl2 iff",
        verbs.hashes: "md5 sha sha1 hash xxhash64 crc32 hmac",
        verbs.aggregates: "any_value approx_percentile array_agg bit_and bit_or bit_xor bool_and bool_or"
        " collect_list collect_set collect_union count_min_sketch covar_pop covar_samp every first_value"
        " histogram_numeric hll_sketch_agg hll_union_agg last_value percentile percentile_approx regr_avgx"
        " regr_avgy regr_intercept regr_r2 regr_slope regr_sxx regr_sxy regr_syy some sumDistinct"
        " sum_distinct try_avg try_sum",
        verbs.counts: "countDistinct approxCountDistinct count_if regr_count",
        verbs.picks_by: "max_by min_by",
        verbs.keeps: "asc desc asc_nulls_first asc_nulls_last desc_nulls_first desc_nulls_last",
    }
)
del VERBS["all"], VERBS["any"]  # Spark lacks these, and its `import *` leaves Python's own alone


def named_columns(function: str) -> int | None:
    """The number of its first arguments in which a string names a column. None is all."""
    return 1 if function in _OF_FIRST else None
