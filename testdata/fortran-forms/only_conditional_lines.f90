! stdout: built with OpenACC
!@acc print *, 'built with OpenACC'
end
