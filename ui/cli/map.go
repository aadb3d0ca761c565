package cli

import "github.com/spf13/cobra"

func (s *shared) mapCommand() *cobra.Command { return &cobra.Command{Use: "map", Hidden: true} }
