package cli

import "github.com/spf13/cobra"

func (s *shared) journeyCommand() *cobra.Command { return &cobra.Command{Use: "journey", Hidden: true} }
