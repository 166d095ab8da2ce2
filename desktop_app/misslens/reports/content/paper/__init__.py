"""What a paper on diagnostic accuracy needs: its table, its ROC figure and its flow diagram."""
