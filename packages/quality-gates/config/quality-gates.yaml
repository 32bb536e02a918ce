lint_on_save: true
block_on_failed_test: false
# A threshold of 0 switches its hint off.
read_line_threshold: 200
review_file_threshold: 3
review_line_threshold: 100
test_file_threshold: 3
test_line_threshold: 100
