"""An outcome's figures, alone and beside others."""
