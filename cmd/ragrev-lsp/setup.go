package main

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ragrev/ragrev-lsp/internal/base/progress"
	"github.com/ragrev/ragrev-lsp/internal/model"
	"github.com/ragrev/ragrev-lsp/internal/model/manifest"
	"github.com/ragrev/ragrev-lsp/internal/workspace/config"
)

func setupCommand() *cobra.Command {
	var opts model.SetupOptions
	cmd := &cobra.Command{
		Use:   "setup",
		Short: "Get ONNX Runtime and the models",
		Long: `Get ONNX Runtime (through pip or npm), an encoder and a generator (from Hugging
Face). The generator drafts comments, and the encoder finds exemplars for one that
you fine-tune. Reviews work without either.

It states the sizes first, resumes an interrupted download, repairs what is
damaged, and needs no network when all is there. A choice made by a flag is
saved in your personal settings.`,
		Example: `  ragrev-lsp setup
  ragrev-lsp setup --recommended                        # the best generator for this machine
  ragrev-lsp setup --generator SmolLM2-135M-Instruct    # a smaller download
  ragrev-lsp setup --no-generator
  ragrev-lsp setup --endpoint http://localhost:11434 --model qwen3:14b
  ragrev-lsp setup --runtime /usr/lib/libonnxruntime.so`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := model.Setup(cmd.Context(), opts, progress.New(cmd.ErrOrStderr())); err != nil {
				return err
			}
			return printReady(cmd.Context(), cmd.OutOrStdout())
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&opts.Runtime, "runtime", "", "use the ONNX Runtime library at `PATH` (1.24 or later)")
	flags.BoolVar(&opts.CUDA, "cuda", false, "get the ONNX Runtime build for NVIDIA GPUs (needs CUDA 13 and cuDNN 9)")
	flags.StringVar(&opts.Encoder, "encoder", "", "get and use the encoder `NAME` instead of "+model.DefaultEncoder)
	flags.StringVar(&opts.Generator, "generator", "", "get and use the generator `NAME` instead of "+model.DefaultGenerator)
	flags.BoolVar(&opts.NoGenerator, "no-generator", false, "leave out the generator, which is most of the download")
	flags.BoolVar(&opts.Recommended, "recommended", false, "get and use the best generator for this machine's memory and GPU")
	cmd.MarkFlagsMutuallyExclusive("generator", "no-generator", "recommended")
	cmd.MarkFlagsMutuallyExclusive("runtime", "recommended")
	cmd.MarkFlagsMutuallyExclusive("runtime", "cuda")
	addEndpointSetup(cmd)
	return cmd
}

// printReady says what reviews will now use, and what to do next.
func printReady(ctx context.Context, w io.Writer) error {
	cache, settings, err := userSetup()
	if err != nil {
		return err
	}
	lib, err := cache.Runtime(settings.Runtime)
	if err != nil {
		return err
	}
	encoder, err := cache.Choose(settings, manifest.RoleEncoder)
	if err != nil {
		return err
	}
	var out strings.Builder
	fmt.Fprintf(&out, "Ready.\n  runtime    %s\n  encoder    %s\n", lib.Path, encoder.Name)
	review := "ragrev-lsp review --draft                 your change, with the model's comments"
	if settings.Endpoint.On() {
		fmt.Fprintf(&out, "  generator  %s, on the endpoint in your settings; `ragrev-lsp setup --no-endpoint` ends that\n", settings.Endpoint.Model)
	} else if generator, err := cache.Choose(settings, manifest.RoleGenerator); err == nil {
		fmt.Fprintf(&out, "  generator  %s\n", generator.Name)
	} else {
		out.WriteString("  generator  none, so no drafts; `ragrev-lsp setup` gets one\n")
		review = "ragrev-lsp review FILE --line N           past comments for one method"
	}
	out.WriteString(adviseOnGenerator(ctx, settings))
	fmt.Fprintf(&out, "\nNext, in your repository:\n  ragrev-lsp learn SOURCE                   import your team's past reviews\n  %s\n", review)
	_, err = io.WriteString(w, out.String())
	return err
}

// userSetup returns the user's cache and personal settings.
func userSetup() (model.Cache, config.Personal, error) {
	cache, err := model.UserCache()
	if err != nil {
		return cache, config.Personal{}, err
	}
	settings, err := config.LoadPersonal()
	return cache, settings, err
}
